"""The built `creel`, and a developer's handler that verifies with Hookbase's SDK."""

import json
import os
import re
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from hookbase import Webhook, WebhookVerificationError

CREEL_BIN = os.environ.get("CREEL_BIN", Path(__file__).parents[2] / "target/debug/creel")
# It only matters when something is broken.
PATIENCE_SECONDS = 60
PERSONAL = re.compile(r"CREEL_|HOOKBASE_|(HTTPS?|ALL|NO)_PROXY$", re.IGNORECASE)


@contextmanager
def clean_environment():
    """A data folder of its own, and none of the developer's credentials or proxy settings."""
    kept = {name: value for name, value in os.environ.items() if not PERSONAL.match(name)}
    with tempfile.TemporaryDirectory(prefix="creel-test-") as folder:
        yield {**kept, "CREEL_DATA_DIR": folder, "CREEL_KEY_STORE": "file"}


@contextmanager
def sandbox():
    """Runs `creel sandbox`, and gives its address."""
    command = [CREEL_BIN, "sandbox", "--no-traffic", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with clean_environment() as env, subprocess.Popen(command, env=env, text=True, **pipes) as run:
        try:
            line = run.stdout.readline()
            if not line:
                raise RuntimeError(f"creel sandbox did not start: {run.stderr.read()}")
            yield json.loads(line)["url"].partition("/v1/poll/")[0]
        finally:
            run.kill()


def forward_everything(poll_url, token, secret, handler_url):
    """Runs `creel listen` until nothing is left to pull or forward."""
    command = [CREEL_BIN, "listen", "--drain", "--interval", "100ms", "-f", handler_url]
    credentials = {
        "HOOKBASE_POLL_URL": poll_url,
        "HOOKBASE_POLL_TOKEN": token,
        "HOOKBASE_SIGNING_SECRET": secret,
    }
    with clean_environment() as env:
        run = subprocess.run(
            command,
            env={**env, **credentials},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
    if run.returncode != 0:
        raise RuntimeError(f"creel listen ended with {run.returncode}:\n{run.stderr}")


@contextmanager
def handler(secret):
    """Gives its URL, and a list of each request's id with its payload or why it was refused."""
    verdicts = []

    class Verifier(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"])).decode()
            try:
                verdict = Webhook(secret).verify(body, dict(self.headers))
            except WebhookVerificationError as refusal:
                verdict = refusal
            verdicts.append((self.headers["webhook-id"], verdict))
            # Even after a refusal, which would otherwise be retried until the test timed out.
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Verifier) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hook", verdicts
        finally:
            server.shutdown()
