import type { KeyboardEvent } from "react"

const STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  Home: -Infinity,
  End: Infinity,
}

/** A group is one stop for Tab, and these keys move within it. Gives what got the focus. */
export function moveFocus(event: KeyboardEvent<HTMLElement>, selector: string) {
  const step = STEPS[event.key]
  if (!step || event.altKey || event.metaKey) return
  event.preventDefault()
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)]
  const wanted = items.indexOf(event.target as HTMLElement) + step
  const item = items[Math.max(0, Math.min(wanted, items.length - 1))]
  item?.focus()
  return item
}
