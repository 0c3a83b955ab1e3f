import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";

interface State {
  fault: string | null;
}

/** Without this, an error during rendering makes React blank the whole window. */
export class FaultBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { fault: null };

  static getDerivedStateFromError(thrown: unknown): State {
    return { fault: String(thrown) };
  }

  override render() {
    if (this.state.fault === null) return this.props.children;
    const retry = <Button onClick={() => this.setState({ fault: null })}>Try again</Button>;
    return (
      <Empty icon={TriangleAlert} title="Creel could not show this" action={retry}>
        Polling and forwarding do not depend on the window. If this happens again, please report it:{" "}
        <code>{this.state.fault}</code>
      </Empty>
    );
  }
}
