;; Threads whose data is held only by ECL's own stacks: of special bindings, and of the bytecode
;; interpreter. Those are pointer-free objects that a root hook pushes.
(defvar *held* nil)

(defun churn ()
  (loop for i below 30000 sum (length (list (make-array (mod i 24)) (expt 7 (mod i 60))))))

(defun descend (depth seed)
  (if (zerop depth)
      (churn)
      (let ((*held* (princ-to-string (* depth seed))))
        (+ (descend (1- depth) seed) (parse-integer *held*)))))

(defun work (seed)
  (eval `(list (make-list 3 :initial-element (expt ,seed 30)) (descend 300 ,seed))))

(dotimes (wave 3)
  (let* ((seeds (loop for seed from (+ 2 (* wave 4)) repeat 4 collect seed))
         (threads (loop for seed in seeds collect (mp:process-run-function "worker" #'work seed)))
         (expected (mapcar #'work seeds)))
    (assert (equal expected (mapcar #'mp:process-join threads)))
    (format t "~a~%" expected)))
