// The dashboard has no JSX runtime to lend.
import { createElement } from "react"

export { Fragment } from "react"
export const jsx = (type, props, key) =>
  createElement(type, key === undefined ? props : { ...props, key })
export const jsxs = jsx
