"""KernelFoundry's viewer on `runs/kernels.sqlite3`, on a free loopback port. Alone, it binds every interface."""

import os
import socket
import sys

from kernelfoundry.gui import __main__ as viewer
from nicegui import ui

# With this, it would open a team's PostgreSQL server.
os.environ.pop("DB_IP", None)

if "--only-tables" in sys.argv:
    viewer._init_database()
else:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        loopback = {"host": "127.0.0.1", "port": probe.getsockname()[1]}
    run = ui.run
    ui.run = lambda **options: run(**options | loopback)
    viewer.main()
