// One slide: its tissue, its overlays, and the panel that switches them.
import { addMagnifications, addNavigator, addScaleBar } from "./controls.js";
import { SlideMap } from "./map.js";

// From the first of these µm per screen pixel to the second, an overlay fades so that cells show.
const [FADE_FROM, FADE_TO, FAINTEST] = [4, 1, 0.3];
const LONGEST_ZOOM_MS = 500;

const panel = document.querySelector("#panel");
const inputs = (selector) => [...panel.querySelectorAll(selector)];

export async function showSlide(name, signal, say) {
  const url = `slides/${encodeURIComponent(name)}`;
  const ask = async (path) => {
    const response = await fetch(url + path, { signal }).catch(() => {
      throw new Error("The viewer has stopped. Start `slidescout view` again.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const told = (work) => (event) => work(event).catch((failure) => say(failure.message));

  const slide = await ask("");
  signal.throwIfAborted();
  say(slide.trouble);
  panel.innerHTML = slide.panel;
  const element = L.DomUtil.create("div", "", document.querySelector("#map"));
  const map = new SlideMap(element, slide.geometry);
  // For the browser's console, and for tests.
  window.slideMap = map;
  signal.addEventListener("abort", () => {
    element.remove();
    // Leaflet fails if it is removed while it zooms.
    setTimeout(() => map.remove(), LONGEST_ZOOM_MS);
  });

  if (!slide.trouble) {
    const tissue = map.tiles(`${url}/tissue`, { finestLevel: 0, className: "tissue" }).addTo(map);
    tissue.on("tileerror", told(async () => say((await ask("")).trouble)));
    addNavigator(map, slide.geometry, `${url}/tissue`);
  }
  addMagnifications(map);
  addScaleBar(map);
  switchLayers(map, url);
  switchOutlines(map, slide.outlines);
  panel.querySelector("#points")?.addEventListener("change", told(pointSwitch(map, url, ask)));
  map.on("click", told(({ latlng }) => showPatch(map, latlng, ask)));
}

function switchLayers(map, url) {
  const slider = panel.querySelector("#opacity");
  let layer;
  const fade = () => {
    const far = Math.log(map.screenMpp / FADE_TO) / Math.log(FADE_FROM / FADE_TO);
    const strength = Math.min(1, Math.max(0, far));
    layer?.setOpacity(slider.value * (FAINTEST + (1 - FAINTEST) * strength));
    // From afar, stain would tint the layer's colours until they no longer match the legend.
    map.getContainer().style.setProperty("--grey", layer && slider.value > 0 ? strength : 0);
  };
  const choose = () => {
    const [{ value, dataset }] = inputs("[name=layer]:checked");
    layer?.remove();
    layer = value ? map.tiles(`${url}/layers/${value}`, { className: "overlay", zIndex: 2 }) : null;
    layer?.addTo(map);
    Object.assign(slider, { value: dataset.opacity, disabled: !layer });
    fade();
  };
  for (const radio of inputs("[name=layer]")) radio.addEventListener("change", choose);
  slider.addEventListener("input", fade);
  map.on("zoom", fade);
  choose();
}

function switchOutlines(map, groups) {
  const line = (shape, color, weight) =>
    L.geoJSON(JSON.parse(shape), { style: { color, weight, fill: false }, interactive: false });
  for (const box of inputs("[name=outline]")) {
    const group = groups[box.value];
    const lines = L.layerGroup([
      ...group.map(({ shape }) => line(shape, "white", 5)),
      ...group.map(({ shape, colour }) => line(shape, colour, 2.5)),
    ]).addTo(map);
    box.addEventListener("change", () => (box.checked ? lines.addTo(map) : lines.remove()));
  }
}

// The patches are read only once they are asked for: there may be hundreds of thousands.
function pointSwitch(map, url, ask) {
  const list = panel.querySelector("#stages");
  let points;
  const draw = () => {
    const shown = inputs("[name=stage]:checked").map((box) => box.value);
    points?.remove();
    if (list.hidden || !shown.length) return;
    points = map.tiles(`${url}/points/${shown.join("")}`, { className: "overlay", zIndex: 3 });
    points.addTo(map);
  };
  list?.addEventListener("change", draw);
  return async ({ target }) => {
    if (!list.innerHTML) list.innerHTML = (await ask("/stages")).list;
    list.hidden = !target.checked;
    draw();
  };
}

async function showPatch(map, { lng, lat }, ask) {
  if (!map.extent.contains([lat, lng])) return;
  const { corner, side, popup } = await ask(`/patch/${Math.floor(lng)}/${Math.floor(lat)}`);
  if (!popup) return;
  const [x, y] = corner;
  const square = L.rectangle([[y, x], [y + side, x + side]], { className: "chosen", interactive: false });
  L.popup([y, x + side / 2], { content: popup, minWidth: 230, maxWidth: 230, offset: [0, 2] })
    .on("add", () => square.addTo(map))
    .on("remove", () => square.remove())
    .openOn(map);
}
