import type { Feature } from '../../app/feature.ts'
import { localFiles } from '../../app/channel.ts'
import { toast } from '../../ui/toast.tsx'
import { keepChrome } from './chrome.ts'

const installCommand = localFiles?.installCommand

export default {
  start: [() => window.bridle && keepChrome(window.bridle)],
  commands: installCommand && [
    {
      title: 'Install the bridle command',
      menu: 'app',
      run: async () => toast(`Installed ${await installCommand()}. Its folder must be on your PATH.`),
    },
  ],
} satisfies Feature
