import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { SANDBOX_MODES } from '#native-sandbox/grants'

export default definePlugin({
  inject: ['commands', 'sandbox'],
  apply(ctx) {
    ctx.commands.register(ctx, {
      name: 'sandbox',
      description: "Show or change this session's sandbox mode",
      hint: SANDBOX_MODES.join(' | '),
      run(agent, input) {
        const mode = SANDBOX_MODES.find((known) => known === input.trim())
        if (mode) ctx.sandbox.setMode(agent, mode)
        else if (input.trim()) throw new BridleError('INVALID_ARGS', `The modes are: ${SANDBOX_MODES.join(', ')}.`)
        return `The sandbox mode is ${ctx.sandbox.mode(agent)}.`
      },
    })
  },
})
