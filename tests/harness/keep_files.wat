;; A policy that denies every call that removes a file. It is text, so that the tests need no compiler.
(component
  (core module $policy
    (memory (export "memory") 16)
    (global $free (mut i32) (i32.const 1024))
    (data (i32.const 64) "every file is kept")

    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (global.get $free)
      (global.set $free (i32.and (i32.add (i32.add (global.get $free) (local.get $size)) (i32.const 7)) (i32.const -8))))

    ;; The length of `removes` is 52 bytes into the request. The ruling is a level, and a string's place and length.
    (func (export "decide") (param $request i32) (result i32)
      (i32.store8 (i32.const 0) (select (i32.const 3) (i32.const 0) (i32.load offset=52 (local.get $request))))
      (i32.store (i32.const 4) (i32.const 64))
      (i32.store (i32.const 8) (i32.const 18))
      (i32.const 0)))
  (core instance $core (instantiate $policy))

  (type $written-file (record (field "path" string) (field "existed" bool) (field "text" (option string))))
  (type $request (record
    (field "name" string) (field "config" string) (field "tool" string) (field "input" string)
    (field "reads" (list string)) (field "writes" (list $written-file)) (field "removes" (list string))
    (field "commands" (list (list string))) (field "packages" (list string))))
  (type $level (enum "pass" "warn" "ask" "deny"))
  (type $ruling (record (field "level" $level) (field "reason" string)))
  (func $decide (param "request" $request) (result $ruling)
    (canon lift (core func $core "decide") (memory (core memory $core "memory")) (realloc (core func $core "realloc"))))

  (instance $judge
    (export "written-file" (type $written-file))
    (export "request" (type $request))
    (export "level" (type $level))
    (export "ruling" (type $ruling))
    (export "decide" (func $decide)))
  (export "intent-review:policy/judge@0.1.0" (instance $judge)))
