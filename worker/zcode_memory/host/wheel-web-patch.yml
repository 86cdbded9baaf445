# In the PyPI wheel of dsh 0.2.1-rc.2, workspace-controller cannot find one nested package, and the web UI shows only
# "Failed to load plugins". This expression runs before that row loads. It resolves the package from a sibling that
# can see it, and then leaves the row enabled.
- id: workspace-controller
  disabled: !!js |-
    (() => {
      const picker = "@deepseek-ai/dsh-host-directory-picker";
      const sibling = "dsh-host-directory-picker-browse/lib/index.js";
      globalThis.zcodeMemoryPickerHook ??= process.getBuiltinModule("node:module").registerHooks({
        resolve(specifier, context, nextResolve) {
          try {
            return nextResolve(specifier, context);
          } catch (error) {
            if (specifier !== picker) throw error;
            const parentURL = context.parentURL.replace(/dsh-web-app\/.*/, sibling);
            return nextResolve(specifier, { ...context, parentURL });
          }
        },
      });
      return false;
    })()
