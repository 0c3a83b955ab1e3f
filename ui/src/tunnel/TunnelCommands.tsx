import { Button } from "../components/Button";
import { copy } from "../components/Toasts";
import "./tunnel.css";

export function TunnelCommands({ port }: { port: string }) {
  const commands = {
    ngrok: `ngrok http ${port}`,
    cloudflared: `cloudflared tunnel --url http://localhost:${port}`,
  };
  return (
    <ul className="tunnel-commands" aria-label="Tunnel commands">
      {Object.entries(commands).map(([tool, command]) => (
        <li key={tool} className="cluster">
          <code className="clip">{command}</code>
          <Button
            kind="link"
            aria-label={`Copy the ${tool} command`}
            onClick={() => copy(`the ${tool} command`, command)}
          >
            Copy
          </Button>
        </li>
      ))}
    </ul>
  );
}
