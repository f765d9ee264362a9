#!/bin/sh
# Puts the bundle, where it now lies, into this user's menu and ~/.local/bin.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sf "$here/di-desktop" "$HOME/.local/bin/di-desktop"
cp "$here/di-desktop.svg" "$data/icons/hicolor/scalable/apps/"

# A menu may not look in ~/.local/bin. A desktop entry escapes a path twice: as an argument, then as a string.
program=$(printf '%s' "$here/di-desktop" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$here/di-desktop.desktop"
    printf 'Exec="%s" %%F\n' "$program"
} >"$data/applications/di-desktop.desktop"
echo "Doctor Imitator is in the menu. Run this again if you move its folder."
