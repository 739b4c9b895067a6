//! Python and Node files.

use super::{check_commands, check_texts, denial, push};
use crate::support::paths;

#[test]
fn python_that_is_certain_to_run_is_stopped() {
    let texts = [
        "import os\nos.system('git push')",
        "def main():\n    subprocess.run(['git', 'push'], check=True)\n\nif __name__ == '__main__':\n    sys.exit(main())",
        "def sh(cmd: str) -> None:\n\tsubprocess.run(cmd, shell=True)\nsh('git push')",
        "def git(*args):\n    return subprocess.run(['git', *args])\ngit('push', 'origin')",
        "if dirty():\n    sys.exit('dirty')\nos.system('git push')",
        "def main():\n    if not ok:\n        return 1\n    os.system('git push')\nmain()",
        "try:\n    os.system('git push')\nexcept OSError:\n    pass",
        "with lock() as held:\n    x = 1; os.system('git push')",
        "async def main():\n    os.system('git push')\nasyncio.run(main())",
    ];
    check_texts("x.py", "python3 x.py", true, &texts);
    let text = "#!/usr/bin/env python3\nos.system('git push')";
    check_commands("x.py", text, true, &["./x.py", "uv run x.py", "poetry run python -u x.py"]);
    check_commands("x.py", text, false, &["python x.py --help", "pytest x.py", "ruby x.py"]);
}

#[test]
fn python_that_may_not_run_passes() {
    let texts = [
        "def release():\n    os.system('git push')",
        "class A:\n    def go(self):\n        os.system('git push')",
        "if args.push:\n    os.system('git push')",
        "if a:\n    pass\n\n# otherwise\nelse:\n    os.system('git push')",
        "if a and \\\nb:\n    x = '''\ntext'''\n    os.system('git push')",
        "for r in remotes: os.system('git push')",
        "try:\n    build()\nexcept Exception:\n    os.system('git push')",
        "def main():\n    if args.dry_run:\n        return\n    os.system('git push')\nmain()",
        "if dry:\n    sys.exit(0)\nos.system('git push')",
        "def stop():\n    raise SystemExit\nif dry:\n    stop()\nos.system('git push')",
        "cmd = 'git push'\nif dry:\n    cmd = 'ls'\nos.system(cmd)",
        "cmd = ['git', 'push']\ncmd.insert(0, 'echo')\nsubprocess.run(cmd)",
        "def sh(cmd):\n    if not DRY:\n        os.system(cmd)\nsh('git push')",
        "def system(cmd):\n    print(cmd)\nsystem('git push')",
        "push and os.system('git push')",
        "go = lambda: os.system('git push')",
        "def go():\n    os.system('git push')\natexit.register(go)",
        "'''Run os.system('git push')'''\nprint('git push')",
        "def a():\n    a()\na()",
    ];
    check_texts("x.py", "python x.py", false, &texts);
}

#[test]
fn javascript_that_is_certain_to_run_is_stopped() {
    let texts = [
        "const { execSync } = require('child_process')\nexecSync('git push', { stdio: 'inherit' })",
        "import { spawnSync } from 'node:child_process';\nspawnSync('git', ['push']);",
        "main().catch(e => { process.exit(1) })\nasync function main() {\n  await execSync('git push')\n}",
        "const run = (cmd) => execSync(cmd)\nrun(`git push ${remote}`)",
        "function main(): void {\n execSync('git push')\n}\nif (require.main === module) {\n main()\n}",
        "function main() { execSync('git push') }\nif (require.main === module) main()",
        "(async () => {\n  execSync('git push');\n})();",
        "if (dirty) { throw new Error('dirty') }\ntry { execSync('git push') } catch (e) {}",
    ];
    check_texts("x.js", "node x.js", true, &texts);
    check_commands(
        "x.ts",
        "execSync('git push')",
        true,
        &["npx tsx x.ts", "bun run x.ts", "deno run -A x.ts"],
    );
}

#[test]
fn javascript_that_may_not_run_passes() {
    let texts = [
        "function release() { execSync('git push') }\nmodule.exports = { release }",
        "export const release = async () => {\n execSync('git push')\n}",
        "const release = () =>\n  execSync('git push')",
        "if (push)\n  execSync('git push')",
        "if (dry) log();\nelse\n  execSync('git push');",
        "if (a)\n{\n execSync('git push')\n}",
        "push &&\n  execSync('git push')",
        "dry\n  ? log()\n  : execSync('git push')",
        "remotes.forEach(r => execSync('git push'))",
        "module.exports = {\n go() {\n execSync('git push')\n }\n}",
        "class A {\n go() { execSync('git push') }\n}",
        "if (dry) process.exit(0)\nexecSync('git push')",
        "try { build() } catch (e) { execSync('git push') }",
        "switch (x) {\n case 1:\n execSync('git push')\n}",
        "function a() { if (x) /}/.test(y)\n execSync('git push') }",
    ];
    check_texts("x.js", "node x.js", false, &texts);
}

#[test]
fn the_denial_names_the_line_of_the_code() {
    let python = "'''Cleans\nup.'''\ndef wipe(name):\n    os.remove(name)\n\nwipe(sys.argv[1])\n";
    assert_eq!(
        denial(&paths("protect-path", &["data/"]), &[("x.py", python)], "python x.py data/a.csv")
            .unwrap(),
        "`python x.py data/a.csv` runs `x.py`, whose line 4 removes data/a.csv"
    );
    let shell = "ls\nnode -e \"\nif (x) execSync('git push')\"\nnode -e \"execSync('git push')\"";
    assert!(push(&[("x.sh", shell)], "sh x.sh").unwrap().ends_with("whose line 4 runs `git push`"));
}
