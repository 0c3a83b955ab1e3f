"""Stands in for a file manager: a small window from which the named paths can be dragged."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk


def report(kind):
    print(json.dumps({"kind": kind}), flush=True)


uris = [Path(path).as_uri() for path in sys.argv[3:]]
window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=100, default_height=100)
window.move(int(sys.argv[1]), int(sys.argv[2]))
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.connect("drag-data-get", lambda _window, _context, data, *_: data.set_uris(uris))
window.connect("map-event", lambda *_: report("ready"))
window.connect("drag-begin", lambda *_: report("dragging"))
window.show()
Gtk.main()
