// Desktop's panes, page and status-bar item.
import {
  type Context,
  host,
  PALETTE_AREA,
  PANES_AREA,
  ROUTES_AREA,
  SIDEBAR_NAV_AREA,
  STATUSBAR_AREAS,
  useValue,
} from "@hermes/plugin-sdk"
import { Client } from "../api/client"
import { App, showView } from "../shell/App"
import { StatusItem } from "../shell/StatusItem"

const PATH = "/suite"
const LONGEST_COMMAND = 600_000

type Connect = (scope: string) => Client

function open(view?: string) {
  if (view) showView(view)
  host.navigate(PATH)
}

/** Two machines can each have a profile of one name. Older builds know only one machine. */
function useScope() {
  const { profile, connectionId = profile } = host.state
  return JSON.stringify([useValue(connectionId), useValue(profile)])
}

function Pane({ connect, only }: { connect: Connect; only?: string }) {
  const scope = useScope()
  return <App key={scope} client={connect(scope)} host="desktop" only={only} />
}

function Status({ connect }: { connect: Connect }) {
  const scope = useScope()
  return <StatusItem key={scope} client={connect(scope)} onOpen={open} />
}

/** Desktop sends each request to the active profile, but a client remembers its results. */
function connector(ctx: Context): Connect {
  const clients: Record<string, Client> = {}
  return (scope) => {
    clients[scope] ??= new Client((path, body) =>
      ctx.rest(path, body && { method: "POST", body, timeoutMs: LONGEST_COMMAND }),
    )
    return clients[scope]
  }
}

function register(ctx: Context) {
  const connect = connector(ctx)
  const data = { placement: "right", width: "420px" }
  // Two panes, since closing a plugin's only one would turn all of this off.
  ctx.register({
    id: "suite",
    area: PANES_AREA,
    title: "Suite",
    data,
    render: () => <Pane connect={connect} />,
  })
  ctx.register({
    id: "plan",
    area: PANES_AREA,
    title: "Plan",
    data,
    render: () => <Pane connect={connect} only="canvas" />,
  })
  ctx.register({
    id: "page",
    area: ROUTES_AREA,
    data: { path: PATH },
    render: () => <Pane connect={connect} />,
  })
  ctx.register({
    id: "link",
    area: SIDEBAR_NAV_AREA,
    data: { path: PATH, label: "Suite", codicon: "shield" },
  })
  ctx.register({
    id: "status",
    area: STATUSBAR_AREAS.right,
    render: () => <Status connect={connect} />,
  })
  ctx.register({
    id: "open",
    area: PALETTE_AREA,
    data: {
      id: "hermes-suite.open",
      label: "Open Suite",
      keywords: ["inbox", "plan"],
      run: () => open(),
    },
  })
}

export default { id: "hermes-suite", name: "Suite", register }
