; The installer, for one user and without an administrator. bundle.py gives VERSION, BUNDLE, ICON and OUTPUT.
; It deletes only the program's own files, by name, so the archive and the settings are safe wherever they lie.

!define PRODUCT "Doctor Imitator"
!define UNINSTALLER "Uninstall ${PRODUCT}.exe"
!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\di-desktop"

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma ; Not solid, which could not hold the gigabytes of the GPU edition.
AllowSkipFiles off
Name "${PRODUCT} ${VERSION}"
BrandingText "${PRODUCT}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\${PRODUCT}"
InstallDirRegKey HKCU "${KEY}" InstallLocation

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_LICENSEPAGE_TEXT_BOTTOM "$(Terms)"
!define MUI_FINISHPAGE_RUN "$INSTDIR\${PRODUCT}.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(Kept)"
!insertmacro MUI_PAGE_LICENSE "${BUNDLE}\LICENSE"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString Terms ${LANG_ENGLISH} "${PRODUCT} is not a certified medical device. Its weights are for research, education and other non-commercial use."
LangString Terms ${LANG_SIMPCHINESE} "${PRODUCT} 不是经认证的医疗器械。其模型权重仅供研究、教学及其他非商业用途。"
LangString Kept ${LANG_ENGLISH} "${PRODUCT} will be removed. Your archive and your settings stay."
LangString Kept ${LANG_SIMPCHINESE} "即将卸载 ${PRODUCT}。您的档案库和设置将会保留。"
LangString TooOld ${LANG_ENGLISH} "${PRODUCT} needs a 64-bit Windows 10 or later."
LangString TooOld ${LANG_SIMPCHINESE} "${PRODUCT} 需要 64 位 Windows 10 或更高版本。"
LangString Running ${LANG_ENGLISH} "${PRODUCT} is running, or its folder cannot be written to. Close its window and stop its service, then try again."
LangString Running ${LANG_SIMPCHINESE} "${PRODUCT} 正在运行，或其文件夹无法写入。请关闭其窗口并停止其服务，然后重试。"
LangString Taken ${LANG_ENGLISH} "$INSTDIR holds another program, or version 0.3.0 of this one. Remove that first."
LangString Taken ${LANG_SIMPCHINESE} "$INSTDIR 中已有其他程序或本程序的 0.3.0 版。请先将其卸载。"

!macro Refuse REASON
    MessageBox MB_OK|MB_ICONSTOP "$(${REASON})" /SD IDOK
    SetErrorLevel 2
    Quit
!macroend

!macro RefuseIfRunning PROGRAM
    ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a ; Windows lets nobody write to a running program.
        ${If} ${Errors}
            !insertmacro Refuse Running
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\${UNINSTALLER}"
        !insertmacro RefuseIfRunning "${PRODUCT}.exe"
        !insertmacro RefuseIfRunning "di-desktop.exe"
        RMDir /r "$INSTDIR\_internal"
        Delete "$INSTDIR\${PRODUCT}.exe"
        Delete "$INSTDIR\di-desktop.exe"
        Delete "$INSTDIR\LICENSE"
        Delete "$INSTDIR\notices.md"
    ${ElseIf} ${FileExists} "$INSTDIR\_internal\*"
        !insertmacro Refuse Taken
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse TooOld
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveProgram ; An earlier release's libraries must not mix with these.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\${UNINSTALLER}" ; It comes first, to mark even an unfinished folder as ours.
    File /r "${BUNDLE}\*"
    CreateShortcut /NoWorkingDir "$SMPROGRAMS\${PRODUCT}.lnk" "$INSTDIR\${PRODUCT}.exe"
    WriteRegStr HKCU "${KEY}" DisplayName "${PRODUCT}"
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\${PRODUCT}.exe"
    WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${KEY}" NoModify 1
    WriteRegDWORD HKCU "${KEY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\${UNINSTALLER}"
    RMDir "$INSTDIR" ; This removes only an empty folder.
    Delete "$SMPROGRAMS\${PRODUCT}.lnk"
    DeleteRegKey HKCU "${KEY}"
SectionEnd
