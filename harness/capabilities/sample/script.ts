import { textOf, type Message } from '#core/llm/messages'

export const SAMPLE_MODEL = { provider: 'sample', id: 'script' }
export const SAMPLE_PROMPT = 'A test is failing. Find out why, and fix it.'

export interface Line {
  reasoning?: string
  text?: string
  calls?: [name: string, input: object][]
  /** The calls are meant to fail, with this text in their result. */
  failure?: string
}

const RUN_TESTS: [string, object] = ['bash', { command: 'node --test' }]

const LINES: Line[] = [
  {
    text: 'I am a **script**, not a model: my words are fixed, but the tools and the sandbox are real. First, the tests.',
    calls: [RUN_TESTS],
    failure: '4800',
  },
  {
    reasoning: 'The total is 5000 where 4800 is expected. The difference, 200, is 20% of the discount of 1000.',
    text: 'One test fails, by exactly the VAT on the discount. I will look at where VAT is added.',
    calls: [
      ['grep', { pattern: 'vatOn' }],
      ['read', { path: 'src/cart.js' }],
    ],
  },
  {
    text: '`total` takes the discount off the net amount, but charges VAT on the full subtotal.',
    calls: [['edit', { path: 'src/cart.js', old_string: 'vatOn(subtotal(items))', new_string: 'vatOn(net)' }]],
  },
  { calls: [RUN_TESTS] },
  {
    text: [
      'Fixed. `total` in `src/cart.js:10` charged VAT before the discount; it now charges it on what is left:',
      '```js\nconst net = subtotal(items) - discount\nreturn net + vatOn(net)\n```',
      'Both tests pass.',
    ].join('\n\n'),
  },
]

const ENDED: Line = { text: 'The script ends here. To go on, add a model in Settings and pick it below.' }
const DERAILED: Line = {
  text: 'That call did not go as the script expects, and a script cannot adapt. Its card says why.',
}

/** The script stops when a real call fails, so it never claims what did not happen. */
export function nextLine(history: readonly Message[]): Line {
  let spoken = 0
  for (const message of history) {
    if (message.role === 'assistant') spoken++
    if (message.role !== 'tool') continue
    const expected = LINES[spoken - 1]?.failure
    if (expected ? !textOf(message.content).includes(expected) : message.errorCode) return DERAILED
  }
  return LINES[spoken] ?? ENDED
}
