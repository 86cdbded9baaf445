window.__ModuleLoader__.load({id:"dsh-zcode-memory",factory(){return{apply(){}}}})
