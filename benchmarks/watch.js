// Runs before a page's own scripts. Times are those of the first frame that has the marks in it.
(() => {
  const frameWith = (test, seconds) =>
    new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`nothing was drawn in ${seconds} s`)), 1000 * seconds);
      const look = () => {
        const now = performance.now();
        if (test()) resolve(now);
        else requestAnimationFrame(look);
      };
      requestAnimationFrame(look);
    });

  // The peer draws on a canvas, where axes and text are grey, and roofs and points are not.
  function hasColour(canvas) {
    if (!canvas?.width) return false;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    for (let at = 0; at < data.length; at += 4) if (data[at + 3] && Math.abs(data[at] - data[at + 2]) > 60) return true;
    return false;
  }

  const points = (name) => document.querySelector(`${name} .scatterlayer .point`);
  const isDrawn = () =>
    document.querySelector(".kf-window")
      ? points("[data-name=custom-roofline]")
      : points(".js-plotly-plot") || hasColour(document.querySelector(".nicegui-echart canvas"));
  window.firstChart = frameWith(isDrawn, 400);

  const traces = () => document.querySelector("[data-name=custom-roofline]").data;
  window.timeSwitch = async (act) => {
    const [before, start] = [traces(), performance.now()];
    act();
    return (await frameWith(() => traces() !== before && isDrawn(), 20)) - start;
  };
})();
