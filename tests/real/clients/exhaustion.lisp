;; Fills a limited heap. ECL's handler collects, allocates, moves the limit and signals a condition.
(ext:set-limit 'ext:heap-size (* 64 1024 1024))

(defun runs-out (words)
  (let ((hoard (make-array 4000 :initial-element nil)))
    (handler-case (dotimes (i (length hoard) nil)
                    (setf (aref hoard i) (make-array words :initial-element i)))
      (ext:storage-exhausted ()
        (fill hoard nil)
        t))))

(let ((names (loop for n below 10000 collect (princ-to-string n))))
  (dolist (words '(10000 200000))
    (assert (runs-out words))
    (ext:gc t)
    (format t "the heap ran out, and then the names summed to ~a~%"
            (reduce #'+ (mapcar #'parse-integer names)))))
