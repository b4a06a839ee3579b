;; Waves of threads whose data is held only by a VM stack, a fluid or an unjoined result, beside a
;; thread that is blocked throughout.
(use-modules (checks) (ice-9 threads))

(define own (make-thread-local-fluid))

(define (descend depth seed)
  (if (zero? depth)
      (begin (churn 20000) '())
      (let* ((name (number->string (* depth seed)))
             (rest (descend (- depth 1) seed)))
        (cons (string->number name) rest))))

(define (work seed)
  (fluid-set! own (iota 100 seed))
  (let ((found (descend 5000 seed)))
    (append (fluid-ref own) found)))

(define channel (pipe))
(define sleeper
  (call-with-new-thread
   (lambda ()
     (let ((held (map number->string (iota 1000))))
       (read-char (car channel))
       (map string->number held)))))

(do ((wave 0 (+ wave 1))) ((= wave 4))
  (let ((threads (map (lambda (seed) (call-with-new-thread (lambda () (work seed))))
                      (iota 5 (+ 1 (* wave 5))))))
    (churn 40000)
    (format #t "wave ~a: ~a\n" wave (map (compose digest join-thread) threads))))

(close-port (cdr channel))
(expect "the blocked thread kept its list" (equal? (join-thread sleeper) (iota 1000)))
