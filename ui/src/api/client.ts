// One profile's commands, and news of any change to what they would return.

export type Arguments = Record<string, unknown>
export type Request = (path: string, body?: object) => Promise<unknown>

/** What any command may return beside its own fields. */
export interface Outcome {
  status: "ok" | "partial" | "pending" | "error"
  error?: string
  summary?: string
  preview?: string
  digest?: string
  file?: string
}

const POLL_MS = 400
const REMEMBERED = 50

export class Client {
  private readonly results = new Map<string, Outcome>()
  private readonly listeners = new Set<() => void>()
  private polling = false
  private stamp = ""

  constructor(private readonly request: Request) {}

  /** Never rejects: a request that fails is an `error` result like any other. */
  async run(command: string, given: Arguments = {}, more: object = {}): Promise<Outcome> {
    try {
      const path = `/run/${command.replace(" ", "/")}`
      return (await this.request(path, { arguments: given, ...more })) as Outcome
    } catch (error) {
      return { status: "error", error: explain(error) }
    }
  }

  /** So that a view that is opened again shows at once, while it is brought up to date. */
  recall(key: string) {
    return this.results.get(key)
  }

  remember(key: string, result: Outcome) {
    this.results.delete(key)
    this.results.set(key, result)
    for (const old of [...this.results.keys()].slice(0, -REMEMBERED)) this.results.delete(old)
  }

  /** Polls only while someone listens. Returns the way to stop. */
  onChange(listener: () => void) {
    this.listeners.add(listener)
    if (!this.polling) this.poll()
    return () => void this.listeners.delete(listener)
  }

  changed() {
    for (const listener of this.listeners) listener()
  }

  private async poll() {
    this.polling = true
    while (this.listeners.size) {
      const stamp = await this.request("/stamp").then(JSON.stringify, () => "unreachable")
      if (stamp !== this.stamp) this.changed()
      this.stamp = stamp
      await new Promise((resolve) =>
        setTimeout(resolve, POLL_MS * (stamp === "unreachable" ? 5 : 1)),
      )
    }
    this.polling = false
  }
}

/** Hosts reject with a message that ends in `STATUS: JSON`, or with the two as fields. */
function explain(error: unknown) {
  const fields = error as { status?: number; body?: string } | undefined
  const said = fields?.status ? `${fields.status}: ${fields.body}` : String(error)
  const [, status, detail] = /\b([45]\d\d): (?:\{"detail":\s*(".*")\}\s*$)?/s.exec(said) ?? []
  if (status === "401") return "Hermes no longer accepts this page. Reload it."
  if (!status) return "Hermes did not answer. Check that it is running."
  const reason: string = detail ? JSON.parse(detail) : `Hermes could not answer (${said}).`
  if (/^(Plugin )?not found$|^No such API/i.test(reason))
    return "Hermes has not loaded the suite. Restart it, or run:\n  hermes suite doctor"
  return reason
}
