import { CopyEndpoint } from "../account/CreateEndpoint";
import { EditSubscriptions } from "../account/EditSubscriptions";
import { DeleteAtProvider, RotateSecret, RotateToken, SetDisabled } from "../account/manage";
import { SendTestEvent } from "../account/SendTestEvent";
import type { Endpoint } from "../backend/types";
import { EditEndpoint, type EditFocus } from "../endpoint-forms/EditEndpoint";
import { RemoveEndpoint } from "../endpoint-forms/RemoveEndpoint";
import { takesVendors } from "../schemes/reception";
import { EditReception } from "../tunnel/EditReception";
import { ChooseWebhook } from "./ChooseWebhook";
import { RetireSecret } from "./RetireSecret";
import { Rewind } from "./Rewind";

const LOCAL = {
  rewind: Rewind,
  webhook: ChooseWebhook,
  retire: RetireSecret,
  remove: RemoveEndpoint,
};

/** These need the endpoint's account. */
const REMOTE = {
  test: SendTestEvent,
  copy: CopyEndpoint,
  subscriptions: EditSubscriptions,
  rotateToken: RotateToken,
  rotateSecret: RotateSecret,
  disable: SetDisabled,
  delete: DeleteAtProvider,
};

export type EndpointDialogName = EditFocus | "reception" | keyof typeof LOCAL | keyof typeof REMOTE;

interface Props {
  name: EndpointDialogName;
  endpoint: Endpoint;
  onClose: () => void;
}

export function EndpointDialog({ name, endpoint, onClose }: Props) {
  if (name === "reception") {
    return takesVendors(endpoint) && <EditReception endpoint={endpoint} onClose={onClose} />;
  }
  if (isIn(LOCAL, name)) {
    const Dialog = LOCAL[name];
    return <Dialog endpoint={endpoint} onClose={onClose} />;
  }
  if (isIn(REMOTE, name)) {
    const [Dialog, { remote }] = [REMOTE[name], endpoint];
    return remote && <Dialog endpoint={endpoint} remote={remote} onClose={onClose} />;
  }
  return <EditEndpoint endpoint={endpoint} focus={name} onClose={onClose} />;
}

function isIn<Table extends object>(table: Table, name: PropertyKey): name is keyof Table {
  return name in table;
}
