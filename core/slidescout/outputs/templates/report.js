const map = document.getElementById("map");

map.addEventListener("input", ({ target }) => {
  const { layer, opacity, points } = map.elements;
  for (const part of map.querySelectorAll("[data-layer]")) {
    const shown = layer.value && [layer.value, "any"].includes(part.dataset.layer);
    part.toggleAttribute("hidden", !shown);
  }
  for (const part of map.querySelectorAll("[data-needs]")) {
    const shown = part.dataset.needs.split(" ").every((name) => map.elements[name].checked);
    part.toggleAttribute("hidden", !shown);
  }

  const sheet = map.querySelector(`use[data-layer="${layer.value}"]`);
  if (target === opacity) sheet.setAttribute("opacity", opacity.value);
  else if (sheet) opacity.value = sheet.getAttribute("opacity");
  // Stain would tint the colours that lie over it.
  const covered = (sheet && opacity.valueAsNumber > 0) || points?.checked;
  document.getElementById("stain").classList.toggle("grey", Boolean(covered));
});
