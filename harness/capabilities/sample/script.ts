import { textOf, type Message } from '#core/llm/messages'

export const SAMPLE_MODEL = { provider: 'sample', id: 'script' }
export const SAMPLE_PROMPT = 'A test is failing. Find out why, and fix it.'

export interface Line {
  reasoning?: string
  text?: string
  calls?: [name: string, input: object][]
  /** The command is meant to fail, with this text in its result. */
  failure?: string
}

const RUN_TESTS: [string, object] = ['bash', { command: 'node --test' }]

const TODOS = ['Reproduce the failure', 'Find the cause', 'Fix it', 'Run the tests again']
const todos = (done: number): [string, object] => [
  'todo',
  {
    items: TODOS.map((text, index) => ({
      text,
      status: index < done ? 'done' : index === done ? 'active' : 'pending',
    })),
  },
]

const TRACE = 'Find where VAT is added to a total, and on what amount.'
const ROUND = 'Check how src/vat.js rounds.'
const EXPECT = 'Say what test/cart.test.js expects of a discount.'

/** The subagents' lines, by their tasks. */
const PARTS: Record<string, Line[]> = {
  [TRACE]: [
    { reasoning: 'Every use of `vatOn` matters, so I will list them first.', calls: [['grep', { pattern: 'vatOn' }]] },
    {
      text: 'There is one caller. A subagent of my own can rule out the rounding while I read it.',
      calls: [
        ['subagent', { name: 'Check rounding', prompt: ROUND }],
        ['read', { path: 'src/cart.js' }],
      ],
    },
    {
      text: '`total` in `src/cart.js:10` takes the discount off the net amount, but charges VAT on the full subtotal.',
    },
  ],
  [ROUND]: [
    {
      reasoning: 'Rounding can move a total by a cent at most, if it is done once.',
      calls: [['read', { path: 'src/vat.js' }]],
    },
    { text: '`vatOn` rounds once, to the nearest cent. It cannot explain a difference of 200.' },
  ],
  [EXPECT]: [
    { reasoning: 'The test names should say what the rule is.', calls: [['read', { path: 'test/cart.test.js' }]] },
    { text: 'The test expects VAT on the discounted price: 5000 less 1000, plus 20%, is 4800.' },
  ],
}

const LINES: Line[] = [
  {
    text: 'I am a **script**, not a model: my words are fixed, but the tools and the sandbox are real. First, the tests.',
    calls: [todos(0), RUN_TESTS],
    failure: '4800',
  },
  {
    reasoning: 'The total is 5000 where 4800 is expected. The difference, 200, is 20% of the discount of 1000.',
    text: 'One test fails. I will keep the tests running as a **job**, and send two **subagents** to look. Both appear on the right.',
    calls: [
      todos(1),
      ['bash', { command: 'node --test --watch', background: true }],
      ['subagent', { name: 'Trace VAT', prompt: TRACE }],
      ['subagent', { name: 'Read the test', prompt: EXPECT }],
    ],
  },
  { text: 'They agree: VAT is charged before the discount.', calls: [todos(2), ['read', { path: 'src/cart.js' }]] },
  {
    calls: [
      ['edit', { path: 'src/cart.js', old_string: 'vatOn(subtotal(items))', new_string: 'vatOn(net)' }],
      todos(3),
    ],
  },
  { calls: [RUN_TESTS] },
  { calls: [todos(4)] },
  {
    text: [
      'Fixed. `total` in `src/cart.js:10` charged VAT before the discount; it now charges it on what is left:',
      '```js\nconst net = subtotal(items) - discount\nreturn net + vatOn(net)\n```',
      'Both tests pass. Open a subagent to see its work, and stop the job when you have seen its output.',
    ].join('\n\n'),
  },
]

const ENDED: Line = { text: 'The script ends here. To go on, add a model in Settings and pick it below.' }
const DERAILED: Line = {
  text: 'That call did not go as the script expects, and a script cannot adapt. Its card says why.',
}

/** The script stops when a real call fails, so it never claims what did not happen. */
export function nextLine(history: readonly Message[]): Line {
  const task = history.find((message) => message.role === 'user' && message.source === 'parent')
  const lines = task ? (PARTS[textOf(task.content)] ?? []) : LINES
  let spoken = 0
  for (const message of history) {
    if (message.role === 'assistant') spoken++
    if (message.role !== 'tool') continue
    const expected = message.name === 'bash' && lines[spoken - 1]?.failure
    if (expected ? !textOf(message.content).includes(expected) : message.errorCode) return DERAILED
  }
  return lines[spoken] ?? ENDED
}
