"""The weights, their description and the CHN fits; installed as `di_desktop.models`."""
