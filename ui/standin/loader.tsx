// Stands in for Hermes Desktop in tests. It offers only the documented SDK, by Desktop's rules for
// loading, for hiding a pane and for Escape. Its requests reach a real Hermes, but its layout and
// themes are its own.
import type { Context, Contribution } from "@hermes/plugin-sdk"
import * as Radix from "@radix-ui/react-popover"
import * as React from "react"
import * as runtime from "react/jsx-runtime"
import { createRoot } from "react-dom/client"

const LARGEST = 512 * 1024
// Desktop looks for imports all over the text, inside strings too.
const IMPORT = /(from\s*|import\s*\(\s*|import\s+)(['"])([^'"]+)\2/g

function atom<Value>(value: Value) {
  const listeners = new Set<() => void>()
  return {
    get: () => value,
    set(next: Value) {
      value = next
      for (const listener of listeners) listener()
    },
    subscribe(listener: () => void) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}

const useValue = <Value,>({ subscribe, get }: ReturnType<typeof atom<Value>>) =>
  React.useSyncExternalStore(subscribe, get)

const profile = atom("default")
const connectionId = atom<string | null>(null)
/** How often Desktop would have taken Escape for an order to stop the agent. */
const stops = atom(0)
/** The id of the pane, or the path of the page, that is in front. */
const front = atom("suite")

addEventListener("keydown", ({ key, defaultPrevented }) => {
  if (key === "Escape" && !defaultPrevented && !document.querySelector("[role=dialog]"))
    stops.set(stops.get() + 1)
})

const PopoverContent = (props: Radix.PopoverContentProps) => (
  <Radix.Portal>
    <Radix.Content className="popover" sideOffset={6} collisionPadding={8} {...props} />
  </Radix.Portal>
)

const modules: Record<string, object> = {
  react: React,
  "react/jsx-runtime": runtime,
  "@hermes/plugin-sdk": {
    host: { state: { profile, connectionId }, navigate: front.set },
    useValue,
    Popover: Radix.Root,
    PopoverTrigger: Radix.Trigger,
    PopoverContent,
    PANES_AREA: "panes",
    ROUTES_AREA: "routes",
    SIDEBAR_NAV_AREA: "sidebar",
    PALETTE_AREA: "palette",
    KEYBINDS_AREA: "keybinds",
    STATUSBAR_AREAS: { left: "status.left", right: "status.right" },
  },
}

const asModule = (text: string) =>
  URL.createObjectURL(new Blob([text], { type: "text/javascript" }))

function lend(name: string) {
  const module = modules[name]
  if (!module) throw new Error(`Unsupported import: ${name}`)
  const names = Object.keys(module).filter((key) => key !== "default")
  return asModule(`export const { ${names} } = standIn.modules[${JSON.stringify(name)}]`)
}

async function load(source: string, token: string) {
  if (new Blob([source]).size > LARGEST) throw new Error("The plugin is too large")
  const linked = source.replace(IMPORT, (_, lead, __, name) => `${lead}"${lend(name)}"`)
  const plugin = (await import(asModule(linked))).default
  const contributions: Contribution[] = []
  const ctx: Context = {
    register(contribution) {
      contributions.push(contribution)
      return () => {}
    },
    async rest(path, options) {
      const response = await fetch(`/api/plugins/${plugin.id}${path}?profile=${profile.get()}`, {
        method: options?.method,
        body: JSON.stringify(options?.body),
        headers: { "Content-Type": "application/json", "X-Hermes-Session-Token": token },
      })
      if (response.ok) return response.json()
      const reason = `${response.status}: ${await response.text()}`
      throw new Error(`Error invoking remote method 'hermes:api': Error: ${reason}`)
    },
  }
  plugin.register(ctx)
  createRoot(document.body.firstElementChild as Element).render(
    <Shell contributions={contributions} />,
  )
  return contributions.map(({ id, area }) => ({ id, area }))
}

function Shell({ contributions }: { contributions: Contribution[] }) {
  const inFront = useValue(front)
  const within = (area: string) => contributions.filter((one) => one.area.startsWith(area))
  return (
    <>
      {within("panes").map(({ id, render }) => (
        <main key={id} style={{ visibility: id === inFront ? "visible" : "hidden" }}>
          {render?.()}
        </main>
      ))}
      {within("routes").map(
        ({ id, data, render }) => data?.path === inFront && <main key={id}>{render?.()}</main>,
      )}
      {within("status").map(({ id, render }) => (
        <footer key={id}>{render?.()}</footer>
      ))}
    </>
  )
}

Object.assign(window, { standIn: { modules, load, profile, connectionId, front, stops } })
