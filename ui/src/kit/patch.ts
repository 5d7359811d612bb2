// Reads a unified diff.

export interface Line {
  kind: "file" | "gap" | "note" | "same" | "removed" | "added"
  text: string
  old?: number
  new?: number
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/

/** A hunk's own counts say where it ends, since a removed line can look like a heading. */
export function parse(patch: string): Line[] {
  const lines: Line[] = []
  const at = { old: 0, new: 0 }
  const end = { old: 0, new: 0 }
  let before = ""
  for (const raw of patch.split("\n")) {
    const text = raw.slice(1)
    const inside = at.old < end.old || at.new < end.new
    const hunk = HUNK.exec(raw)
    if (inside && raw[0] === "-") lines.push({ kind: "removed", text, old: at.old++ })
    else if (inside && raw[0] === "+") lines.push({ kind: "added", text, new: at.new++ })
    else if (inside && raw[0] === " ")
      lines.push({ kind: "same", text, old: at.old++, new: at.new++ })
    else if (hunk) {
      at.old = Number(hunk[1])
      at.new = Number(hunk[3])
      end.old = at.old + Number(hunk[2] ?? 1)
      end.new = at.new + Number(hunk[4] ?? 1)
      if (lines.length && lines.at(-1)?.kind !== "file") lines.push({ kind: "gap", text: "⋯" })
    } else if (raw.startsWith("--- ")) before = raw
    else if (raw.startsWith("+++ ")) {
      const name = raw === "+++ /dev/null" ? before : raw
      lines.push({ kind: "file", text: name.slice(4).replace(/^[ab]\//, "") })
    } else if (raw) lines.push({ kind: "note", text: raw })
  }
  return lines
}

/** Each line beside its counterpart, if it has one. */
export function paired(lines: Line[]) {
  const pairs: [Line | undefined, Line | undefined][] = []
  let free = 0
  for (const line of lines) {
    if (line.kind === "removed") pairs.push([line, undefined])
    else if (line.kind !== "added") free = pairs.push([line, line])
    else {
      pairs[free] = [pairs[free]?.[0], line]
      free++
    }
  }
  return pairs
}
