// What floats over the slide: magnifications, the scale bar and the navigator.
import { SlideMap } from "./map.js";

const MAGNIFICATIONS = [2, 5, 10, 20, 40];
const MPP_AT_1X = 10;
const LONGEST_BAR = 160;
const NAVIGATOR_SIDE = 170;

function control(map, position, className) {
  const element = L.DomUtil.create("div", className);
  L.DomEvent.disableClickPropagation(element);
  Object.assign(L.control({ position }), { onAdd: () => element }).addTo(map);
  return element;
}

export function addMagnifications(map) {
  const bar = control(map, "topright", "magnifications");
  const button = (textContent, onclick) =>
    Object.assign(L.DomUtil.create("button", "", bar), { textContent, onclick });
  button("Whole slide", () => map.showWhole());
  for (const power of MAGNIFICATIONS) {
    const zoom = Math.log2((map.mpp * power) / MPP_AT_1X);
    if (zoom < map.getMinZoom() || zoom > map.getMaxZoom()) continue;
    const choice = button(`${power}×`, () => map.setZoom(zoom));
    choice.title = `${MPP_AT_1X / power} µm per screen pixel`;
    map.on("zoomend", () => (choice.ariaPressed = Math.abs(map.getZoom() - zoom) < 0.01));
  }
}

export function addScaleBar(map) {
  const bar = L.DomUtil.create("div", "", control(map, "bottomleft", "scale-bar"));
  const update = () => {
    const longest = LONGEST_BAR * map.screenMpp;
    const decade = 10 ** Math.floor(Math.log10(longest));
    const microns = [5, 2, 1].find((digit) => digit * decade <= longest) * decade;
    bar.style.width = `${microns / map.screenMpp}px`;
    bar.textContent = microns < 1000 ? `${microns} µm` : `${microns / 1000} mm`;
  };
  map.on("zoom", update);
  update();
}

export function addNavigator(map, geometry, tissueUrl) {
  const element = control(map, "bottomright", "navigator");
  const scale = NAVIGATOR_SIDE / Math.max(geometry.width, geometry.height);
  element.style.width = `${Math.ceil(geometry.width * scale)}px`;
  element.style.height = `${Math.ceil(geometry.height * scale)}px`;

  const small = new SlideMap(element, geometry, { zoomControl: false, keyboard: false });
  for (const handler of ["dragging", "scrollWheelZoom", "doubleClickZoom", "boxZoom", "touchZoom"]) {
    small[handler].disable();
  }
  small.tiles(tissueUrl, { finestLevel: 0 }).addTo(small);
  const field = L.rectangle(map.getBounds(), { className: "field", interactive: false });
  const update = () => {
    field.setBounds(map.getBounds());
    element.style.visibility = map.getBounds().pad(0.01).contains(map.extent) ? "hidden" : "";
  };
  small.addLayer(field).on("click", ({ latlng }) => map.panTo(latlng));
  map.on("move", update).on("unload", () => small.remove());
  update();
}
