"""`slidescout view`: a run's slides and overlays as map tiles, for Leaflet."""
