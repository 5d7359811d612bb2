// Lays a graph out in rows, each node below those that it follows. A row that is too long for the
// width wraps, so that even a narrow pane scrolls only downwards.

export interface Linked {
  id: string
  after: string[]
}

export interface Place {
  /** Its centre. */
  x: number
  row: number
}

export const HEIGHT = 62
const [NARROWEST, WIDEST] = [128, 230]
const [GAP, ROW_GAP, MARGIN] = [18, 34, 8]

export const top = (row: number) => 2 + row * (HEIGHT + ROW_GAP)

export function layout(nodes: Linked[], width: number) {
  const layers = layered(nodes)
  const room = width - 2 * MARGIN + GAP
  const widest = Math.max(1, ...layers.map((layer) => layer.length))
  const columns = Math.max(1, Math.min(widest, Math.floor(room / (NARROWEST + GAP))))
  const step = Math.min(WIDEST + GAP, room / columns)
  const edge = MARGIN + (step - GAP) / 2
  const places = new Map<string, Place>()
  const rows: number[][] = []
  for (const layer of layers) {
    const wishes = layer
      .map(({ id, after }) => ({
        id,
        x: mean(
          after.flatMap((a) => places.get(a)?.x ?? []),
          width / 2,
        ),
      }))
      .sort((a, b) => a.x - b.x)
    // Dealt out like cards, so that each row of a wrapped layer has some from every side.
    const count = Math.ceil(wishes.length / columns)
    const dealt = layer.some(({ after }) => after.length)
    for (let part = 0; part < count; part++) {
      const row = wishes.filter((_, at) => (dealt ? at % count : Math.floor(at / columns)) === part)
      const xs = spread(
        row.map(({ x }) => x),
        step,
        edge,
        width - edge,
      )
      for (const [at, { id }] of row.entries()) places.set(id, { x: xs[at] ?? 0, row: rows.length })
      rows.push(xs)
    }
  }
  const edges = nodes.flatMap(({ id, after }) =>
    after.flatMap((source) => {
      const [start, end] = [places.get(source), places.get(id)]
      return start && end ? { source, target: id, path: route(start, end, rows, step) } : []
    }),
  )
  return { places, edges, size: step - GAP, height: top(rows.length) - ROW_GAP + 2 }
}

const mean = (values: number[], otherwise: number) =>
  values.length ? values.reduce((sum, value) => sum + value) / values.length : otherwise

/** By the length of the longest chain that leads to each. */
function layered(nodes: Linked[]) {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const depths = new Map<string, number>()
  function depth(id: string): number {
    if (!depths.has(id)) {
      depths.set(id, 0)
      const before = byId.get(id)?.after.filter((other) => byId.has(other)) ?? []
      depths.set(id, 1 + Math.max(-1, ...before.map(depth)))
    }
    return depths.get(id) ?? 0
  }
  const layers: Linked[][] = []
  for (const node of nodes) layers[depth(node.id)] = [...(layers[depth(node.id)] ?? []), node]
  return layers.filter(Boolean)
}

/** As near to each wish as keeping a step apart, and between `low` and `high`, allows. */
function spread(wishes: number[], step: number, low: number, high: number) {
  let last = -Infinity
  const apart = wishes.map((wish) => {
    last = Math.max(wish, last + step)
    return last
  })
  const drift = mean(apart, 0) - mean(wishes, 0)
  return apart.map((x, at) =>
    Math.max(low + at * step, Math.min(x - drift, high - (apart.length - 1 - at) * step)),
  )
}

/** Passes each row on the way beside its nodes, never behind one. */
function route(start: Place, end: Place, rows: number[][], step: number) {
  let x = start.x
  let path = `M${x} ${top(start.row) + HEIGHT}`
  for (let row = start.row + 1; row <= end.row; row++) {
    const blocking = rows[row]?.find((centre) => Math.abs(centre - x) < step / 2 - 1)
    const side = blocking === undefined ? 0 : Math.sign(end.x - blocking || x - blocking || 1)
    const next = row === end.row ? end.x : side ? (blocking ?? 0) + (side * (step - 2)) / 2 : x
    const [y, bend] = [top(row) - (row === end.row ? 6 : 0), top(row) - ROW_GAP / 2]
    if (next !== x) path += `V${top(row) - ROW_GAP}C${x} ${bend} ${next} ${bend - 3} ${next} ${y}`
    x = next
  }
  const tip = top(end.row) - 1
  return `${path}V${tip}m-4 -5l4 5l4 -5`
}
