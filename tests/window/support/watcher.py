"""Stands in for a panel's StatusNotifierWatcher. Prints a JSON line for each item that registers."""

import json

from gi.repository import Gio, GLib

NAME = "org.kde.StatusNotifierWatcher"
INTERFACE = f"""
<node><interface name="{NAME}">
  <method name="RegisterStatusNotifierItem"><arg type="s" direction="in"/></method>
  <property name="IsStatusNotifierHostRegistered" type="b" access="read"/>
</interface></node>
"""


def say(**fields):
    print(json.dumps(fields), flush=True)


def register(_bus, sender, _path, _interface, _method, _arguments, call):
    call.return_value(None)
    say(kind="item", sender=sender)


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0]
bus.register_object("/StatusNotifierWatcher", interface, register, lambda *_: GLib.Variant("b", True))
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: say(kind="ready"))
GLib.MainLoop().run()
