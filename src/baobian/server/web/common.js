// What the page's other scripts share: wording, elements, and a problem to show.
// Each script is inlined by itself, so it exports by adding to `window.baobian`.

const $ = (selector) => document.querySelector(selector);
const settings = JSON.parse($("#settings").textContent);

function say(key, fields = {}) {
  return settings.sentences[key].replace(/{(\w+)}/g, (_, name) => fields[name].toLocaleString("en"));
}

const percent = (share) => `${Math.round(100 * share)}%`;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function labelName(label) {
  return ["negative", "positive", "neutral"].includes(label) ? say(label) : String(label);
}

// Text goes in as text nodes, never as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Shows some sentences in a box, or hides the box if there are none.
function tell(selector, ...sentences) {
  const text = sentences.filter(Boolean).join(say("space"));
  $(selector).hidden = !text;
  ($(`${selector} span`) ?? $(selector)).textContent = text;
}

// Its message is for the analyst. `code` is that of the server's refusal, if it is one.
class Problem extends Error {
  constructor(message, code = null) {
    super(message);
    this.code = code;
  }
}

function confirmed(question, consequence, action) {
  const dialog = $("dialog");
  $("dialog h2").textContent = question;
  $("dialog p").textContent = consequence;
  $("#yes").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

for (const button of document.querySelectorAll("dialog button")) {
  button.onclick = () => $("dialog").close(button.id);
}

window.baobian = { $, settings, say, percent, isSame, labelName, element, tell, Problem, confirmed };
