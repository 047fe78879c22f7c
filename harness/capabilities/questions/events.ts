import type {} from '#capabilities/person/requests'

export interface Question {
  question: string
  /** The person may always write an answer of their own. */
  options?: string[]
  multiple?: boolean
}

declare module '#capabilities/person/requests' {
  interface RequestMap {
    /** An answer for each question, in order. An empty one leaves the choice to the agent. */
    question: { details: { questions: Question[] }; answer: string[] }
  }
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'question/answered': { answers: { question: string; answer: string }[] }
  }
}
