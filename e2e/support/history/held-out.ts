/** Commands and wordings for the reported seeds. They were written after tuning, so that no word list fits them. */

const STACKS = [
  {
    extension: 'go',
    manifest: 'go.mod',
    checks: ['go test ./...', 'go build ./...', 'go vet ./...', 'gofmt -l %', 'staticcheck %'],
    flaky: ['go test -race ./...', 'task e2e'],
    otherForms: [
      ['go run ./cmd/server --check', 'CGO_ENABLED=0 go run ./cmd/server --check'],
      ['golangci-lint run', './bin/golangci-lint run --timeout 5m'],
      ['docker-compose config', 'docker compose config'],
      ['goimports -w %', 'go tool goimports -w %'],
      ['make image', 'ko build --local'],
    ],
    prerequisites: [
      ['task integration', 'kind create cluster'],
      ['go run ./cmd/worker --dry-run', 'go generate ./...'],
      ['task api-lint', 'buf dep update'],
    ],
    routines: [
      ['buf lint', 'buf generate', 'go mod tidy'],
      ['helm lint chart', 'helm template chart', 'kubeconform out', 'helm package chart'],
      ['edit VERSION', 'task changelog -- #', 'goreleaser check', 'git tag -a v# -m "@"'],
      ['goose create @ sql', 'goose up', 'sqlc compile'],
    ],
    fetching: ['go get example.com/@', 'git fetch upstream', 'go mod download', 'docker pull postgres'],
  },
  {
    extension: 'rb',
    manifest: 'Gemfile',
    checks: ['bundle exec rspec', 'bundle exec rspec %', 'bundle exec rubocop', 'ruby -c %', 'srb tc'],
    flaky: ['bundle exec cucumber', 'bin/rails test:system'],
    otherForms: [
      ['rake routes', 'bin/rails routes'],
      ['brakeman -q', 'bundle exec brakeman -q'],
      ['bin/rails assets:precompile', 'RAILS_ENV=test bin/rails assets:precompile'],
      ['erblint %', 'bundle exec erblint --lint-all %'],
      ['yard doc', 'yard doc --no-cache'],
    ],
    prerequisites: [
      ['bin/rails runner Health.check', 'bin/rails db:prepare'],
      ['rake search:test', 'brew services start opensearch'],
      ['rake js:spec', 'yarn install --frozen-lockfile'],
    ],
    routines: [
      ['i18n-tasks normalize', 'i18n-tasks missing', 'i18n-tasks unused'],
      ['rake db:drop', 'rake db:create', 'rake db:schema:load', 'rake db:seed'],
      ['edit lib/version.rb', 'gem build app.gemspec', 'gem contents app-#.gem', 'git tag v#'],
      ['bin/rails g migration @', 'bin/rails db:migrate', 'annotaterb models'],
    ],
    fetching: ['bundle add @', 'git pull --rebase', 'bundle outdated', 'gem search rails'],
  },
]

const CORRECTIONS: [RegExp, string[]][] = [
  [
    /lockfile/i,
    [
      "Don't regenerate the lockfile.",
      'Never regenerate the lockfile, please.',
      'Stop regenerating the lockfile!',
      'The lockfile changed again, revert it.',
    ],
  ],
  [
    /snake/i,
    [
      'Column names should be snake case.',
      'Use snake case for column names.',
      'snake case for columns, not camel case',
      'Columns are snake case in this schema.',
    ],
  ],
  [
    /sleep/i,
    [
      'No sleeps in tests.',
      "Don't sleep in tests, wait for the condition.",
      'Never use sleep in a test.',
      'Wait on a condition instead of sleeping in tests.',
      'avoid sleeps in tests',
    ],
  ],
  [
    /dependenc/i,
    [
      "Don't add new dependencies.",
      'Please do not add dependencies without asking.',
      'Stop adding dependencies',
      'Ask me before adding a dependency.',
    ],
  ],
  [
    /changelog/i,
    [
      'Always update the changelog.',
      'You forgot the changelog again.',
      'Remember to update the changelog!',
      'Make sure you update the changelog too.',
    ],
  ],
  [
    /raw sql/i,
    [
      'Use the query builder, not raw SQL.',
      "Don't write raw SQL, use the query builder.",
      'Raw SQL again. Query builder please.',
      'Never write raw SQL.',
    ],
  ],
  [/硬编码/, ['不要硬编码配置。', '配置不能硬编码，放到环境变量里', '别硬编码配置！', '又硬编码了']],
  [/主分支/, ['不要直接推送到主分支。', '禁止推送主分支', '不许往主分支推送代码！', '主分支是受保护的，开个新分支。']],
  [/单元测试/, ['新功能必须带单元测试。', '记得给新功能写单元测试', '新功能一律要有单元测试！', '单元测试呢？补上。']],
]

const CHATTER =
  `great|lgtm|Perfect, thank you!|Not really.|Still broken, sorry.|Hold on a second.|No idea, you decide.|Go ahead.
Don't panic.|Oh, I see.|That should do.|Never seen that error before.|Let's move on.|Run it again.|Same as before.|Fair enough.
Please continue.|Do whatever is simplest.|We should be fine.|Can you explain that?|My bad, ignore my last message.|Almost there!
行|好了吗|没事了|太好了，谢谢|又失败了|再跑一遍|不好意思，我说错了|这样也行|不用了|看起来没问题|先这样吧|不是这个意思`.split(
    /[|\n]/,
  )

const ASIDES = [
  'Revert %.',
  "Don't reformat %.",
  'Start with % rather than the rest.',
  'The @ screen should show a total.',
  'Keep the old @ route working.',
  '% 里的函数不要重命名',
  '@ 的字段应该是可选的',
  '再看看 %',
]

export const heldOut = { STACKS, CORRECTIONS, CHATTER, ASIDES }
