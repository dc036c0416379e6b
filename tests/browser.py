"""Works the viewer's page in headless Chromium, with real mouse events."""

import io
import os
import shutil

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from viewers import until

FLAGS = (
    "--headless",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
)
BUTTONS = {"none": 0, "left": 1, "right": 2}


class Browser:
    def __init__(self, width, height, flags=("--disable-gpu",)):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in (*FLAGS, *flags, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.button = "none"

    def close(self):
        self.driver.quit()

    def open(self, url):
        self.driver.get(url)
        until(lambda: self.text("clock") or self.text("notice"))

    def ask(self, expression):
        """The value of some JavaScript, which may use the page's `viewer`."""
        return self.driver.execute_script(
            f"return import(location.href + 'main.js').then(({{viewer}}) => {expression})"
        )

    def element(self, name):
        return self.driver.find_element("id", name)

    def text(self, name):
        return self.driver.execute_script(f"return document.getElementById('{name}').textContent")

    def until_phase(self, phase):
        until(lambda: self.text("phase") == phase)

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def picture(self):
        self.ask("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
        return Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")

    def points(self, part=0):
        return np.reshape(self.ask(f"[...viewer.parts[{part}].points]"), (-1, 3))

    def place_of(self, point, part=0):
        """In the window."""
        position = f"viewer.parts[{part}].points.slice({3 * point}, {3 * point + 3})"
        return np.array(self.ask(f"viewer.camera.project({position})")[:2])

    def mouse(self, kind, place, **more):
        event = {"type": kind, "x": float(place[0]), "y": float(place[1]), "button": self.button}
        event |= {"buttons": BUTTONS[self.button], **more}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def press(self, place, button="left"):
        self.button = button
        self.mouse("mousePressed", place, clickCount=1)

    def move(self, place):
        self.mouse("mouseMoved", place)

    def release(self, place):
        self.mouse("mouseReleased", place, clickCount=1, buttons=0)
        self.button = "none"

    def drag(self, start, end, button="left"):
        self.press(start, button)
        self.move(end)
        self.release(end)
