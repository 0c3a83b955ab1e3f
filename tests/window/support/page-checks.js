// These run in the page, so each stands alone. Each gives a line for every fault that it finds.

/** What axe-core holds to be serious or critical: by all its rules, or by those named. */
export async function axeFaults(rules) {
  const options = { resultTypes: ["violations"], preload: false, ...(rules && { runOnly: rules }) };
  const { violations } = await window.axe.run(document, options);
  return violations.flatMap(({ id, nodes }) =>
    nodes
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
}

/** From now on, `window.blocked` has each directive of the CSP that has blocked something. */
export function watchCsp() {
  window.blocked = [];
  document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
    const directive = effectiveDirective.replace(/-(elem|attr)$/, "");
    window.blocked = [...new Set([...window.blocked, directive])].sort();
  });
}

/** Text and controls that are cut off with no ellipsis, spill out of their box or scroll sideways. */
export function layoutFaults() {
  const SLACK = 1.5;
  const CONTROLS = "button, input, select, textarea";
  const BOXES = `${CONTROLS}, .row > *, .callout, .modal, .toast, .sidebar, .split > *, .figures > *`;
  const textOf = ({ childNodes }) =>
    [...childNodes].find((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

  function isHidden(element) {
    if (!element) return false;
    const { opacity, visibility, clipPath } = getComputedStyle(element);
    const hidden = opacity === "0" || visibility === "hidden" || clipPath !== "none";
    return hidden || isHidden(element.parentElement);
  }

  function extentOf(element) {
    if (element.matches(CONTROLS)) return element.getBoundingClientRect();
    const range = document.createRange();
    range.selectNodeContents(textOf(element));
    return range.getBoundingClientRect();
  }

  function faultOf(element) {
    let { left, right, top, bottom, width } = extentOf(element);
    if (width === 0 || isHidden(element)) return;
    let scrolls = false;
    for (let box = element; box; box = box.parentElement) {
      const { overflowX, overflowY, textOverflow, position } = getComputedStyle(box);
      const edge = box.getBoundingClientRect();
      const shortens = textOverflow === "ellipsis" && overflowX !== "visible";
      if (shortens && edge.width < Math.min(24, right - left - SLACK)) return "has no room";
      // A payload's lines may be of any length.
      if (shortens || box.matches(".cm-scroller")) ({ left, right } = edge);
      scrolls ||= overflowY === "auto" || overflowY === "scroll";
      const clips = overflowX !== "visible";
      const bounds = position === "fixed" ? [edge, document.body.getBoundingClientRect()] : [edge];
      for (const bound of clips || box.matches(BOXES) ? bounds : []) {
        const beside = left < bound.left - SLACK || right > bound.right + SLACK;
        const beyond =
          clips && !scrolls && (top < bound.top - SLACK || bottom > bound.bottom + SLACK);
        if (beside || beyond) return `does not fit ${box.localName}.${box.className}`;
      }
    }
  }

  return [...document.body.querySelectorAll("*")]
    .filter((element) => element.matches(CONTROLS) || textOf(element))
    .flatMap((element) => {
      const fault = faultOf(element);
      return fault ? [`${element.outerHTML.slice(0, 120)} ${fault}`] : [];
    });
}

/** Whether something has the focus and, where a keyboard put it there, shows it. */
export function focusFaults() {
  const focused = document.activeElement;
  if (focused === document.body) return ["the focus is lost"];
  const hasCaret =
    focused.isContentEditable || focused.matches("textarea, input:not([type=checkbox])");
  if (hasCaret || !focused.matches(":focus-visible")) return [];
  const active = document.getElementById(focused.getAttribute("aria-activedescendant"));
  // These are drawn with a fill or a frame of their own.
  if (focused.matches(".split-handle, [data-highlighted], .modal, .menu, .laid-out .cm-content"))
    return [];
  const ringed = [focused, active, focused.closest(".code-view, .chip")].some(
    (element) => element && getComputedStyle(element).outlineStyle !== "none",
  );
  return ringed ? [] : [`the focus does not show on ${focused.outerHTML.slice(0, 160)}`];
}
