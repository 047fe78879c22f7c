import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'

const NO_ONE = 'No one is there to answer, so no one was asked. Decide for yourself, and say what you assumed.'

const question = z.object({
  question: nonBlank,
  options: z.optional(z.array(nonBlank).check(z.maxLength(8))),
  multiple: z.optional(z.boolean()),
})

export default definePlugin({
  inject: ['person', 'tools'],
  apply(ctx) {
    const { person } = ctx
    const tool = defineTool({
      name: 'ask',
      description:
        'Ask the person what only they can decide, and wait. Put the best option first; they can also write their own.',
      input: z.object({ questions: z.array(question).check(z.minLength(1), z.maxLength(4)) }),
      output: z.object({ answers: z.optional(z.array(z.object({ question: z.string(), answer: z.string() }))) }),
      card: 'generic',
      timeoutMs: Infinity,
      title: ({ questions }) => questions.map((each) => each.question).join(' '),
      async execute({ questions }, { agent, signal }) {
        const shape = z.array(z.string().check(z.maxLength(100_000))).check(z.length(questions.length))
        const given = await person.ask(agent, 'question', { questions }, shape, signal)
        const answers = given?.map((answer, index) => ({ question: questions[index]!.question, answer: answer.trim() }))
        if (answers) agent.session.append('question/answered', { answers })
        return { answers }
      },
      render: ({ answers }) =>
        answers?.map(({ question: asked, answer }) => `Q: ${asked}\nA: ${answer || '(left to you)'}`).join('\n') ??
        NO_ONE,
    })
    ctx.tools.register(ctx, tool)
  },
})
