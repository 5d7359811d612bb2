export { useAct } from "./actions"
export type { Outcome } from "./client"
export { type Query, useCommand } from "./useCommand"
