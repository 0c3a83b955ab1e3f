import { useState } from "react";
import { Button } from "../components/Button";
import { providerWhere } from "../looks/providers";
import { AddEndpoint } from "./AddEndpoint";

/** Opens the form with the provider at which Creel can make a mailbox. */
export function GetPublicUrl() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button command="getPublicUrl" onClick={() => setOpen(true)}>
        Get a public URL
      </Button>
      {isOpen && (
        <AddEndpoint
          provider={providerWhere(({ mailbox }) => Boolean(mailbox?.warning_before_making))}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
