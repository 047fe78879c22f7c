import type {} from '../person/requests.ts'

/** Files that an agent wrote, and that will run outside the sandbox exactly as they are here. */
export interface CodeRequest {
  /** Completes "Allow the agent to …?" */
  action: string
  /** What follows from a yes. */
  consequence: string
  files: { name: string; text: string }[]
}

export interface CodeAnswer {
  allow: boolean
  comment?: string
}

declare module '#capabilities/person/requests' {
  interface RequestMap {
    code: { details: CodeRequest; answer: CodeAnswer }
  }
}
