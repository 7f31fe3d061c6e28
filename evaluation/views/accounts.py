"""Signing in and out, and changing one's password."""

from typing import Any

from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.generic import RedirectView

from evaluation.site import throttle

WINDOW_SECONDS = 900
# A lab shares one address, so an address may fail more often than one account from it.
ACCOUNTS_AN_ADDRESS = 5


class Login(views.LoginView):
    template_name = "accounts/login.html"

    def limits(self) -> dict[str, int]:
        """Return each counter's key and limit. A new password or reactivation starts afresh."""
        address = throttle.client_address(self.request)
        name = User.normalize_username(self.request.POST.get("username", "").strip()).replace("\0", "")
        account = (name, User.objects.filter(username=name).values_list("password", "is_active").first())
        attempts = settings.REGEN_LOGIN_ATTEMPTS
        return {
            f"login:{address}:{account}": attempts,
            f"login-from:{address}": attempts * ACCOUNTS_AN_ADDRESS,
            f"login-as:{account}": attempts * ACCOUNTS_AN_ADDRESS,
        }

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if any(throttle.hits(key, WINDOW_SECONDS) >= most for key, most in self.limits().items()):
            context = self.get_context_data(form=self.get_form_class()(request), throttled=True)
            return self.render_to_response(context, status=429, headers={"Retry-After": WINDOW_SECONDS})
        return super().post(request, *args, **kwargs)

    def form_invalid(self, form: Any) -> HttpResponse:
        for key in self.limits():
            throttle.hit(key, WINDOW_SECONDS)
        return super().form_invalid(form)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = settings.LOGIN_REDIRECT_URL
    success_message = "Your password is changed. Your other sessions and your API tokens have ended."


urlpatterns = [
    path("login/", Login.as_view(), name="login"),
    # Django's admin has a sign-in form of its own, which would get round the rate limit.
    path("admin/login/", RedirectView.as_view(pattern_name="login", query_string=True)),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", ChangePassword.as_view(), name="password"),
]
