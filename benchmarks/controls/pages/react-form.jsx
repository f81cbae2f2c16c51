import { useState } from "react";
import { createRoot } from "react-dom/client";
import { publish } from "./data.js";

function Control({ label, start, draw: Draw }) {
  const [value, setValue] = useState(start);
  return <Draw label={label} value={value} set={(next) => setValue((window.state[label] = next))} />;
}

export function mount(controls, Frame) {
  publish(controls);
  createRoot(document.querySelector("main")).render(<Frame>{controls.map((each) => <Control key={each.label} {...each} />)}</Frame>);
}
