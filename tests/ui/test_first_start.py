"""The language in which the window first opens."""

import pytest
from PySide6.QtCore import QLocale

from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import Settings, load_settings, save_settings
from di_desktop.ui.app import starting_settings


@pytest.mark.parametrize(("locale", "language"), [("zh_CN", "zh_CN"), ("en_US", "en"), ("de_DE", "en"), ("C", "en")])
def test_the_first_start_takes_the_systems_language_for_good(locale, language):
    expected = Settings(window_language=language, report_language=language)
    assert starting_settings(QLocale(locale)) == load_settings() == expected


@pytest.mark.parametrize(
    "earlier_use", [lambda: save_settings(Settings()), lambda: archive_folder().mkdir(parents=True)]
)
def test_whoever_has_used_it_in_english_keeps_that(earlier_use):
    earlier_use()
    assert starting_settings(QLocale("zh_CN")) == Settings()
