"""Takes the README's picture of `binloc demo --web`. It needs Playwright and chromium.

python tools/photograph_demo.py docs/images/web.png
"""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import sync_playwright

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(
        viewport={"width": 1280, "height": 780}, device_scale_factor=1.25, color_scheme="dark"
    )
    command = [sys.executable, "-m", "binloc_ros", "demo", "--web", "0", "--out", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as demo:

        def read_until(pattern):
            return next(filter(None, (re.search(pattern, line) for line in demo.stdout)))[0]

        try:
            page.goto(read_until(r"http://\S+"))
            read_until("faces talker 2")
            read_until("faces talker 2")  # The second time round, the history is full.
            time.sleep(1.2)
            # Hold this moment for the camera, without the page taking it for a lost connection.
            demo.send_signal(signal.SIGSTOP)
            page.evaluate("performance.now = () => 0")
            page.wait_for_timeout(1500)
            page.screenshot(path=sys.argv[1])
        finally:
            demo.kill()
