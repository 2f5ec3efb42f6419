// Runs in an artifact's frame, before the artifact.
(() => {
  // The real web storage throws in a sandbox, so each kind gets a stand-in that lasts as long as the frame.
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = Object.create(null);
    const methods = {
      getItem: (key) => items[key] ?? null,
      setItem: (key, value) => void (items[key] = String(value)),
      removeItem: (key) => void delete items[key],
      clear: () => Object.keys(items).forEach(methods.removeItem),
      key: (index) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    };
    const value = new Proxy(items, {
      get: (_, key) => (key in methods ? methods[key] : items[key]),
      set: (_, key, value) => (methods.setItem(key, value), true),
    });
    Object.defineProperty(window, name, { value });
  }

  // For where the Connection-Allowlist header is not sent or not known: no WebRTC, and no frame to get it from.
  for (const name of Object.getOwnPropertyNames(window)) if (/RTC/.test(name)) delete window[name];
  const uncurried = (method) => Function.prototype.call.bind(method);
  const remove = uncurried(Element.prototype.remove);
  const observe = uncurried(MutationObserver.prototype.observe);
  const attach = uncurried(Element.prototype.attachShadow);
  const watch = (root, find) => {
    const sweep = () => {
      for (let frame; (frame = find(root, "iframe, frame")); ) remove(frame);
    };
    observe(new Observer(sweep), root, { __proto__: null, childList: true, subtree: true });
  };
  const [Observer, findInShadow] = [MutationObserver, uncurried(DocumentFragment.prototype.querySelector)];
  watch(document, uncurried(Document.prototype.querySelector));
  Element.prototype.attachShadow = function (options) {
    const root = attach(this, options);
    watch(root, findInShadow);
    return root;
  };

  document.currentScript.remove();
  addEventListener("load", () => focus());
})();
