import type { Feature } from '../../app/feature.ts'
import { localFiles } from '../../app/channel.ts'
import { t } from '../../language/translate.ts'
import { toast } from '../../ui/toast.tsx'
import { keepChrome } from './chrome.ts'

const installCommand = localFiles?.installCommand

export default {
  start: [() => window.bridle && keepChrome(window.bridle)],
  commands: installCommand && [
    {
      title: t('Install the bridle command'),
      menu: 'app',
      run: async () => toast(t('Installed {file}. Its folder must be on your PATH.', { file: await installCommand() })),
    },
  ],
} satisfies Feature
