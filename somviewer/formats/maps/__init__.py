"""The files of other SOM tools."""
