import { existsSync } from 'node:fs'
import path from 'node:path'
import { foldersDownTo } from '#capabilities/instructions/folders'
import { agentHomes } from '#capabilities/settings/agent-homes'
import type { Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textOf, userMessage } from '#core/llm/messages'
import { fillIn, skillsIn, type Skill } from './skill.ts'

type Found = Skill & { root: string }

const IN_PROJECT = ['.bridle/skills', '.agents/skills', '.claude/skills', '.codex/skills', '.claude/commands']
/** Descriptions are cut evenly to fit this, but never below the minimum. */
const LIST_CHARACTERS = 8000
const MIN_DESCRIPTION = 80

const OPENING =
  'Skills are instructions for particular tasks. When a task fits one, read its file first and follow it. Paths in a skill, and ${CLAUDE_SKILL_DIR}, start at its folder.'

/** The nearest skills that fit, and where to search for the rest. */
function listing(skills: Found[], cwd: string): string {
  const shown = (file: string): string => (file.startsWith(cwd + path.sep) ? path.relative(cwd, file) : file)
  const linesAt = (room: number): string[] =>
    skills.map(({ name, file, description }) => `- ${name} (${shown(file)}): ${description.slice(0, room)}`)
  let room = Math.max(...skills.map(({ description }) => description.length))
  while (room > MIN_DESCRIPTION && linesAt(room).join('').length > LIST_CHARACTERS)
    room = Math.max(MIN_DESCRIPTION, Math.floor(room * 0.9))
  let used = 0
  const lines = linesAt(room).filter(({ length }) => (used += length) <= LIST_CHARACTERS)
  const rest = skills.slice(lines.length)
  const roots = [...new Set(rest.map(({ root }) => shown(root)))].join(', ')
  const more = `There are ${rest.length} more in ${roots}. Before a task, grep there for its key words.`
  return [OPENING, ...lines, ...(rest.length > 0 ? [more] : [])].join('\n').toWellFormed()
}

/** Skills need no tool of their own, so one that is written in mid-session works at the next turn. */
export default definePlugin({
  inject: ['commands', 'fs', 'kernel', 'prompt'],
  apply(ctx) {
    const { commands, fs, kernel, prompt } = ctx
    const { user, claude, codex } = agentHomes(kernel)
    const atHome = [
      ...[kernel.home, path.join(user, '.agents'), claude, codex].map((folder) => path.join(folder, 'skills')),
      path.join(claude, 'commands'),
    ]

    /** The nearest of each name. */
    async function find({ cwd, project = cwd }: { cwd: string; project?: string }): Promise<Found[]> {
      // A worktree lacks the project's skills that are not committed.
      const inProject = [...(project === cwd ? [] : [project]), ...foldersDownTo(cwd)]
        .reverse()
        .flatMap((folder) => IN_PROJECT.map((name) => path.join(folder, name)))
      const byName = new Map<string, Found>()
      for (const root of [...inProject, ...atHome].filter(existsSync)) {
        for (const skill of await skillsIn(root)) {
          if (!byName.has(skill.name.toLowerCase())) byName.set(skill.name.toLowerCase(), { ...skill, root })
        }
      }
      return [...byName.values()]
    }

    /** A project's skill may be a link to a file that the sandbox hides. */
    function problemOf(agent: Agent, { file, problem }: Skill): string | undefined {
      try {
        fs.locate({ agent }, file, 'read')
        return problem
      } catch (error) {
        return describeError(error).message
      }
    }

    prompt.context(ctx, 'skills', async (agent, rescan) => {
      const skills = rescan ? (await find(agent)).filter((skill) => skill.forModel && !problemOf(agent, skill)) : []
      return skills.length > 0 ? [{ key: 'skills', label: 'Skills', text: listing(skills, agent.cwd) }] : []
    })

    commands.source(ctx, 'skills', async (place) =>
      (await find(place))
        .filter(({ forPerson }) => forPerson)
        .map((skill) => ({
          ...skill,
          run(agent, input) {
            const problem = problemOf(agent, skill)
            if (problem) return `${skill.file} cannot be used: ${problem}`
            return agent.followup(userMessage(`/${skill.name} ${input}`.trim()))
          },
        })),
    )

    // The body joins the message when that is delivered, which may be after a wait in the queue.
    ctx.on('agent/pre-step', async ({ agent, messages }) => {
      for (const { content } of messages.filter(({ source }) => source === 'person')) {
        const typed = textOf(content.filter((block) => !block.attachment))
        const [, name, input = ''] = /^\/(\S+)\s*(.*)$/s.exec(typed.trim()) ?? []
        const skill = name && (await find(agent)).find((each) => each.name.toLowerCase() === name.toLowerCase())
        if (!skill || !skill.forPerson || problemOf(agent, skill)) continue
        const folder = path.dirname(skill.file)
        const variables = { CLAUDE_SKILL_DIR: folder, CLAUDE_PROJECT_DIR: agent.cwd, CLAUDE_SESSION_ID: agent.id }
        const advice = /!`|```!/.test(skill.body) ? ' Where it has !`command`, run that and use the output.' : ''
        const opening = `The person chose the skill ${skill.name}, whose paths start at ${folder}. Follow it.${advice}`
        const text = `${opening}\n\n${fillIn(skill, input, variables)}`
        messages.push(userMessage(text, { source: 'skill', label: `Skill: ${skill.name}` }))
      }
    })

    commands.register(ctx, {
      name: 'skills',
      description: 'List the skills, and where each comes from',
      async run(agent) {
        const lines = (await find(agent)).map((skill) => {
          const problem = problemOf(agent, skill)
          return `${skill.name}: ${problem ? `cannot be used: ${problem}` : skill.description}\n  ${skill.file}`
        })
        return lines.join('\n') || 'There are no skills. Add one as .agents/skills/NAME/SKILL.md.'
      },
    })
  },
})
