- { id: llm, plugin: llm, config: { defaultModel: deepseek/deepseek-flash } }
- { id: deepseek, plugin: deepseek }
- { id: settings, plugin: settings-file }
- { id: credentials, plugin: credential-files }
- { id: model-access, plugin: model-access }
- { id: compatible-servers, plugin: compatible-servers }
- { id: pi-ai, plugin: pi-ai }
- { id: retry, plugin: retry }
- { id: repair, plugin: repair }
- { id: repeat-guard, plugin: repeat-guard }
- { id: tool-timeout, plugin: tool-timeout }
- { id: budget, plugin: budget }
- id: provider-setup
  plugin: provider-setup
  config:
    localServers:
      - { id: ollama, name: Ollama, url: 'http://127.0.0.1:11434/v1' }
      - { id: lmstudio, name: LM Studio, url: 'http://127.0.0.1:1234/v1' }
      - { id: llamacpp, name: llama.cpp, url: 'http://127.0.0.1:8080/v1' }
