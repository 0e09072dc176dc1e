// The sheet that slides over the page, and copying from it.

const COPIED_MILLISECONDS = 2000;

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} onClose when the reader closes it
 */
function createSheet(className, label, onClose) {
  const element = el("dialog", { class: `panel ${className}`, "aria-label": label });

  function dismiss() {
    element.close();
    onClose();
  }

  element.addEventListener("cancel", onClose);
  element.addEventListener("close", () => !element.open && onClose());
  element.addEventListener("click", (event) => {
    if (event.target === element) dismiss(); // the backdrop
  });
  return {
    element,
    /**
     * @param {Child[]} title
     * @param {Child[]} content
     */
    show(title, content) {
      const close = button({ class: "close", "aria-label": "Close" }, dismiss, "×");
      element.replaceChildren(el("div", {}, el("header", {}, ...title, close), ...content));
      hideTip();
      if (!element.open) element.showModal();
      close.focus();
      element.scrollTop = 0;
    },
  };
}

/**
 * @param {string} text
 * @param {HTMLElement} beside where the text can be selected, even in a modal dialog
 */
async function copyText(text, beside) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served without TLS has no clipboard object.
    const area = el("textarea", { class: "spoken" }, text);
    beside.after(area);
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    beside.focus();
    return copied;
  }
}

/**
 * @param {string} label says what is copied
 * @param {string} text
 */
function copyButton(label, text) {
  const element = button({ class: "copy", title: label, "aria-label": label }, copy, "Copy");

  async function copy() {
    element.textContent = (await copyText(text, element)) ? "Copied" : "Not copied";
    setTimeout(() => (element.textContent = "Copy"), COPIED_MILLISECONDS);
  }

  return element;
}
