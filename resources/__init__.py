"""Tables, fonts, icons, translations and the sample; installed as `di_desktop.resources`."""
