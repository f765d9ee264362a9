"""Starts the window as the command does, and prints when it first waits for input. It must import nothing else."""

import json
import os
import time

from PySide6.QtCore import QTimer

from di_desktop.cli.main import main
from di_desktop.ui import app


class Timed(app.Shell):
    def __init__(self, session):
        super().__init__(session)
        QTimer.singleShot(0, self.leave)

    def leave(self):
        self.window.repaint()
        print(json.dumps({"shown": time.time()}), flush=True)
        os._exit(0)  # Closing would wait for the networks.


app.Shell = Timed
main([])
