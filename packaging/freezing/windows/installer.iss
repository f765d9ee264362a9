; UNTRIED. Inno Setup 6 makes an installer of the bundle: iscc /DVersion=X.Y.Z installer.iss
; Uninstalling leaves the settings and the archive in place.

#define Root "..\..\.."

[Setup]
AppId=di-desktop
AppName=Doctor Imitator
AppVersion={#Version}
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
DefaultDirName={autopf}\Doctor Imitator
DisableProgramGroupPage=yes
LicenseFile={#Root}\LICENSE
OutputBaseFilename=di-desktop-{#Version}-setup
OutputDir={#Root}\dist
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
SetupIconFile={#Root}\build\bundle\icon.ico
UninstallDisplayIcon={app}\Doctor Imitator.exe

[InstallDelete]
; An earlier release's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Root}\dist\di-desktop\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Doctor Imitator"; Filename: "{app}\Doctor Imitator.exe"
