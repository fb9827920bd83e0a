// Leaflet, set up for a slide. A position is [y, x] in level-0 pixels, and zoom 0 shows them 1:1.
const CRS = { ...L.CRS.Simple, transformation: new L.Transformation(1, 0, 1, 0) };
const FINEST_MPP = 0.1;
// A dense screen takes each tile from one level finer, at half its size.
const DENSE = devicePixelRatio > 1 ? 1 : 0;

export class SlideMap extends L.Map {
  constructor(element, { width, height, mpp }, options) {
    const extent = L.latLngBounds([0, 0], [height, width]);
    super(element, {
      crs: CRS,
      attributionControl: false,
      fadeAnimation: false,
      zoomSnap: 0,
      wheelPxPerZoomLevel: 40,
      minZoom: -15,
      maxZoom: Math.min(3, Math.max(0, Math.log2(mpp / FINEST_MPP))),
      ...options,
    });
    Object.assign(this, { extent, mpp });
    this.showWhole({ animate: false });
    this.setMinZoom(this.getZoom() - 1);
  }

  showWhole(options) {
    this.fitBounds(this.extent, options);
  }

  get screenMpp() {
    return this.mpp / 2 ** this.getZoom();
  }

  tiles(url, { finestLevel = -4, ...options } = {}) {
    return L.tileLayer(`${url}/{level}/{x}/{y}`, {
      level: ({ z }) => -z - DENSE,
      tileSize: 256 >> DENSE,
      bounds: this.extent,
      minZoom: -15,
      maxNativeZoom: -finestLevel - DENSE,
      updateWhenZooming: false,
      ...options,
    }).on("tileloadstart", joinSeams);
  }
}

// Leaflet gives each tile a 3D layer of its own, and between whole zooms the seams would show.
function joinSeams({ tile }) {
  const { x, y } = L.DomUtil.getPosition(tile);
  Object.assign(tile.style, { transform: "none", left: `${x}px`, top: `${y}px` });
}
