# Save this as .github/workflows/webhooks.yml.
name: Webhooks
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      # Any value will do, because the handler and Creel both read it.
      STRIPE_WEBHOOK_SECRET: whsec_example
    steps:
      - uses: actions/checkout@v6
      - name: Install Creel
        # Set this variable to the URL that you clone Creel from.
        run: cargo install --locked --git "$CREEL_REPOSITORY" creel-cli
        env:
          CREEL_REPOSITORY: ${{ vars.CREEL_REPOSITORY }}
      - name: Start the handler
        run: |
          python3 -m venv .venv
          .venv/bin/pip install -r requirements.txt
          .venv/bin/flask run --port 4242 &
      - name: Test it
        # Creel waits for the handler. --yes agrees to the commands in creel.toml.
        run: creel test --chaos --yes --junit creel-report.xml
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: creel-report
          path: creel-report.xml
