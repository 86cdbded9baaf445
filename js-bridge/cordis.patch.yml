# A user's `config` replaces this one whole, so the defaults are in host/index.js.
- insert:
    - id: zcode-memory
      name: dsh-zcode-memory
      config: {}
